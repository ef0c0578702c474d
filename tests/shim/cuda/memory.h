// Loads and stores with cache hints, fences and atomics. Only one fiber runs at a time, and none is
// interrupted, so all of these are plain accesses.
#pragma once

namespace shim {
template <class T> struct identity { using type = T; };
template <class T> using as = typename identity<T>::type; // takes no part in deduction

template <class T> T exchange(T *address, as<T> value)
{
    T old = *address;
    *address = value;
    return old;
}
} // namespace shim

template <class T> T __ldg(const T *address) { return *address; }
template <class T> T __ldca(const T *address) { return *address; }
template <class T> T __ldcg(const T *address) { return *address; }
template <class T> T __ldcs(const T *address) { return *address; }
template <class T> T __ldcv(const T *address) { return *address; }
template <class T> void __stcg(T *address, shim::as<T> value) { *address = value; }
template <class T> void __stcs(T *address, shim::as<T> value) { *address = value; }
template <class T> void __stwt(T *address, shim::as<T> value) { *address = value; }

inline void __threadfence() {}
inline void __threadfence_block() {}

#define SHIM_ATOMIC(name, result) \
    template <class T> T name(T *address, shim::as<T> value) \
    { \
        return shim::exchange(address, result); \
    }

SHIM_ATOMIC(atomicExch, value)
SHIM_ATOMIC(atomicAdd, *address + value)
SHIM_ATOMIC(atomicSub, *address - value)
SHIM_ATOMIC(atomicMin, min(*address, value))
SHIM_ATOMIC(atomicMax, max(*address, value))
SHIM_ATOMIC(atomicAnd, *address & value)
SHIM_ATOMIC(atomicOr, *address | value)
SHIM_ATOMIC(atomicXor, *address ^ value)
SHIM_ATOMIC(atomicInc, *address >= value ? 0 : *address + 1)

template <class T> T atomicCAS(T *address, shim::as<T> expected, shim::as<T> value)
{
    return shim::exchange(address, *address == expected ? value : *address);
}
