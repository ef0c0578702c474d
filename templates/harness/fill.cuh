// Test data. An element is a function of its place and the seed, so one matrix can copy another.
// In the lifelike kinds, all inputs draw their rows from one distribution: they have the same centres,
// the same popular rows and the same common direction.

enum Kind { ${table.concat(kinds, ", "):upper()} };

struct Data {
    // Further streams of random numbers, past the inputs' own. Each input has one for its rows' picks.
    enum { PICKS = 16, SIGNS = 29, SHARED_ROWS = 30, COMMON_DIRECTION = 31 };

    int kind;
    unsigned long long seed;
    long long first_rows; // of the first input, whose rows COPIES repeats in the others

    __device__ double uniform(int input, long long index, int draw) const
    {
        unsigned long long stream = scramble(seed * 64 + input * 2 + draw);
        return (double)(scramble(stream + index * 0x9e3779b97f4a7c15ULL) >> 11) * 0x1p-53;
    }

    __device__ double normal(int input, long long index) const
    {
        float radius = sqrtf(-2 * logf((float)(1 - uniform(input, index, 0))));
        double turn = uniform(input, index, 1);
        return radius * cosf(6.2831853f * (float)turn) * (1 + 0x1p-20 * turn); // fills an fp64's bits
    }

    // An element of the one of `count` centres that this row belongs to.
    __device__ double centre(int input, long long row, long long column, long long columns, int count) const
    {
        return normal(SHARED_ROWS, (long long)(count * uniform(PICKS + input, row, 0)) * columns + column);
    }

    // `decades` is how far, either side of 1, the input type's products stay in range.
    __device__ double at(int input, long long row, long long column, long long columns, double decades) const
    {
        const double noise[] = {0, 1e-3, 3e-2, 0.3};
        long long index = row * columns + column;
        double x = normal(input, index), across = 2.0 * column / columns - 1;
        switch (kind) {
        case UNIFORM: return uniform(input, index, 0);
        case INTEGERS: return floor(10 * uniform(input, index, 0));
        case COPIES:
            if (input == 0 || row % 3 != 0)
                return x;
            return normal(0, row % first_rows * columns + column) + x * noise[row % 4];
        case OFFSET: return x + 100;
        case SORTED: return (double)(row + column) / 64 + x / 1024;
        case CONSTANT: return 0.7;
        case SCALED_COLUMNS: return x * pow(10.0, -across * decades * 0.8);
        case OPPOSED_COLUMNS: return x * pow(10.0, (input % 2 ? across : -across) * decades * 0.8);
        case SCALED_ROWS: return x * pow(10.0, (double)(row % 3 - 1) * decades);
        case EXTREME_ROWS: return x * pow(10.0, (double)(row % 3 - 1) * decades * 1.6); // squares do not fit
        case SPECIAL:
            if (row % 37 == 5 && column == row % columns)
                return row % 3 == 0 ? not_a_number() : row % 3 == 1 ? infinity() : -infinity();
            return row % 37 == 6 ? (column % 2 ? 0.0 : -0.0) : x;
        case LIFELIKE_CLUSTERS: return centre(input, row, column, columns, 100) + x / 20;
        case LIFELIKE_COPIES: // every third row is one of a thousand, of which the first few are the most popular
            if (row % 3 != 0)
                return x;
            return normal(SHARED_ROWS, (long long)pow(1000.0, uniform(PICKS + input, row, 0)) * columns + column);
        case LIFELIKE_OFFSET: return x + 30;
        default: return x;
        }
    }

    template <class T> __device__ void put(T &element, double value, long long) const { write(element, value); }
    __device__ void put(int8 &element, double value, long long columns) const { element = (int8)quantised(value, columns); }

    __device__ void put(uint8 &element, double value, long long columns) const
    {
        element = (uint8)(quantised(value, columns) + (kind == INTEGERS ? 0 : 128));
    }

    // From -128 to 127. Most kinds fill that range with four standard deviations each way; those that are far
    // from the origin lie against its upper end, where sums are largest.
    __device__ int quantised(double value, long long columns) const
    {
        switch (kind) {
        case INTEGERS:
        case SORTED: break;
        case UNIFORM: value = 256 * value - 128.5; break;
        case OFFSET: value += 25; break;
        case LIFELIKE_OFFSET: value = 8 * (value - 18); break;
        case LIFELIKE_EMBEDDINGS: value *= 32 * sqrt((double)columns); break;
        default: value *= 32;
        }
        return (int)rint(fmin(fmax(value, -128.0), 127.0));
    }

    // A unit vector. It is one of 200 topics plus noise, with variances that fall as 1 / rank, and then
    // leans towards the common direction so far that two rows have a cosine of about 0.75.
    //
    // As in real embeddings, no column stands out, which matters to an 8-bit screen: the leading directions are
    // Walsh functions with random signs, and the variance of all the others is spread evenly.
    template <class T>
    __device__ void embed(T *matrix, int input, long long row, long long first, long long end, long long columns) const
    {
        constexpr int LEADING = 32;
        auto drawn = [&](long long i) { return (float)(centre(input, row, i, 2 * columns, 200) + normal(input, row * 2 * columns + i)); };
        float leading[LEADING] = {}, rest = sqrtf(logf(fmaxf((float)(end - first) / LEADING, 1)));
        for (int rank = 0; rank < LEADING && first + rank < end; rank++) {
            float weight = drawn(columns + first + rank) / sqrtf(rank + 1.0f);
            for (int i = 0; i < LEADING; i++)
                leading[i] += __popc(i & rank) % 2 ? -weight : weight;
        }
        auto own = [&](long long column) {
            return (uniform(SIGNS, column, 0) < 0.5 ? -1 : 1) * leading[(column - first) % LEADING] + rest * drawn(column);
        };
        double own_squares = 0, common_squares = 0, products = 0;
        for (long long column = first; column < end; column++) {
            double x = own(column), y = normal(COMMON_DIRECTION, column);
            own_squares += x * x, common_squares += y * y, products += x * y;
        }
        // The tiny terms keep a row of one column, whose draw can be 0, from dividing by zero.
        double lean = 1.7, of_own = 1 / sqrt(own_squares + 1e-30), of_common = lean / sqrt(common_squares + 1e-30);
        double length = sqrt(1 + lean * lean + 2 * products * of_own * of_common);
        for (long long column = first; column < end; column++)
            put(matrix[row * columns + column], (own(column) * of_own + normal(COMMON_DIRECTION, column) * of_common) / length, columns);
    }

    // One thread makes a whole embedding, so a very long row is several of them, end to end.
    template <class T> __device__ void fill_embeddings(T *matrix, int input, long long rows, long long columns) const
    {
        const long long longest = 8192, parts = (columns + longest - 1) / longest;
        for (long long i = thread_in_grid(); i < rows * parts; i += threads_in_grid()) {
            long long first = i % parts * longest;
            embed(matrix, input, i / parts, first, first + longest < columns ? first + longest : columns, columns);
        }
    }

    template <class T>
    __device__ void fill(T *matrix, int input, long long rows, long long columns, double decades) const
    {
        if (kind == LIFELIKE_EMBEDDINGS)
            return fill_embeddings(matrix, input, rows, columns);
        for (long long i = thread_in_grid(); i < rows * columns; i += threads_in_grid())
            put(matrix[i], at(input, i / columns, i % columns, columns, decades), columns);
    }

    // The share of the rows that are allowed goes by the seed, which is 1 for the timed call. Any byte but 0 allows one.
    __device__ void fill_mask(byte *allow, int input, long long rows) const
    {
        const double shares[] = {1, 0.5, 0.9, 0.02, 0.1, 0, 0.002};
        for (long long i = thread_in_grid(); i < rows; i += threads_in_grid())
            allow[i] = uniform(input, i, 0) < shares[seed % 7] ? 1 + i % 255 : 0;
    }
};

extern "C" __global__ void fill_inputs(CALL_PARAMETERS, int kind, long long seed)
{
@local input = 0
@for _, it in ipairs(arguments) do
@  if it.name == "allow" and problem.is_filtered then
    data.fill_mask(allow, ${input}, n);
@  elseif it.kind == "input" or it.kind == "inout" then
@    if input == 0 then
    Data data{kind, (unsigned long long)seed, ${it.rows}};
@    end
@    if it.range then
    for (long long _i = thread_in_grid(); _i < (${it.rows}) * (${it.columns}); _i += threads_in_grid()) {
        double _low = ${it.range[1]}, _value = _low + ((${it.range[2]}) - _low) * data.uniform(${input}, _i, 0);
        write(${it.name}[_i], ${it.dtype.is_integer and "floor(_value)" or "_value"});
    }
@    else
    data.fill(${it.name}, ${input}, ${it.rows}, ${it.columns}, ${it.dtype.test_decades or 0});
@    end
@    input = input + 1
@  end
@end
}

