# make            build the program and the library, first fetching what the system lacks into .deps/
# make run        tune the Euclidean distance kernel in fp16
# make test       run the tests; ONLY=store runs those in tests/store/
# make lint       check format, folder order and static analysis; FILES=... narrows it
# make format     rewrite the sources in the project's format
# make generated  export the kernels in generated/ again, from the shipped results
# make bench      tune db/suite.tsv on this GPU, ship the winners, and renew what follows from them
# make calibration  time the cost models' candidates on this GPU, for SECONDS (150) more
# make corrections  fit the cost models' corrections to those times
# make results    rewrite the tables in docs/performance.md and draw docs/sweep.svg, from what is in db/
# make picture    redraw docs/report.png from the shipped results
# make install    install them under PREFIX (/usr/local), below DESTDIR if that is set
# make dist       pack the sources as build/autotune-VERSION.tar.gz
# make bare       as root: try `make run test` on a new Debian 12 that has only build-essential
# make clean      remove build/
# docs/building.md has the details.

export DEPS ?= .deps
CFLAGS ?= -O2 -g
VERSION := $(shell sed -n 's/^.define AUTOTUNE_VERSION "\(.*\)"/\1/p' tuner/include/autotune.h)
SONAME := libautotune.so.$(firstword $(subst ., ,$(VERSION)))

MAKEFLAGS += --no-builtin-rules
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all run generated bench calibration corrections results picture test clean FORCE

TOOLS := scripts/tools
TOOL := $(TOOLS)/tool.sh
UPDATE := $(TOOLS)/update.sh
# Prints a short line in place of the command that follows it; V=1 shows the command.
SHOW = $(if $(V),,@echo '  $1 $(or $2,$@)';)

# ---- Dependencies

ifneq ($(filter-out bare clean dist uninstall,$(or $(MAKECMDGOALS),all)),)
$(shell CC='$(CC)' CUDA_HOME='$(CUDA_HOME)' $(UPDATE) build/config.mk $(TOOLS)/configure.sh $(DEPS))
ifneq ($(.SHELLSTATUS),0)
$(error a dependency is missing)
endif
include build/config.mk
# The tables that C shares with Lua.
$(shell $(UPDATE) build/include/tables.h $(TOOLS)/tables.sh)
endif

# ---- Flags

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Werror
SOURCE_FLAGS := -std=c11 -D_GNU_SOURCE $(WARNINGS) -Ituner -Ituner/include -Ibuild/include \
    $(DEPS_CPPFLAGS) -DAUTOTUNE_CUDA_LIBDIR='"$(CUDA_LIBDIR)"' \
    -DAUTOTUNE_BLAS_LIBDIR='"$(BLAS_LIBDIR)"' $(CPPFLAGS)
# Only tests may include what is in tests/.
TEST_INCLUDES = $(if $(filter tests/%,$<),-Itests)
SANITIZE := -O1 -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
COMPILE = $(CC) $(SOURCE_FLAGS) -fPIC -fvisibility=hidden -pthread $(CFLAGS)
SYSTEM_LIBS = -pthread -ldl -lm $(LDLIBS)
LIBS = $(DEPS_LIBS) $(SYSTEM_LIBS)
# An old-style run path also serves the libraries that OpenBLAS needs when it comes by dlopen.
RUN_PATH = -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/$(TO_FETCHED_LIBS):$$ORIGIN/$(TO_FETCHED_LIBS)/hdf5'
TO_FETCHED_LIBS = $(shell realpath -m --relative-to=$(@D) $(DEPS)/lib)
LINK = $(CC) $(CFLAGS) $(RUN_PATH) $(LDFLAGS)

# ---- The library and the program, and copies of them under the sanitizers

LIBRARY_SOURCES := $(filter-out tuner/cli/%,$(wildcard tuner/*/*.c)) build/embedded.c
CLI_SOURCES := $(wildcard tuner/cli/*.c)
SUPPORT_SOURCES := $(wildcard tests/support/*.c)
PROGRAMS := build/autotune build/sanitized/autotune

plain = $(1:%.c=build/objects/%.o)
sanitized = $(1:%.c=build/sanitized/objects/%.o)

all: build/libautotune.so $(firstword $(PROGRAMS)) | $(DEPS)/lib/hdf5

$(DEPS)/lib/hdf5:
	@$(TOOLS)/file-libraries.sh $(DEPS)/lib

run: all
	build/autotune --op euclid --fp16

generated: build/autotune
	$(TOOLS)/regenerate.sh $< generated

# Goes on where it stopped if it is run again. BUDGET is for each problem.
bench: build/autotune
	$< --suite db/suite.tsv --require-gpu --db build/suite.sqlite --budget $(or $(BUDGET),15s)
	$< db dump --db build/suite.sqlite --winners -o db/shipped/$(or $(CARD),h100).txt
	$(MAKE) results generated

calibration: build/autotune
	$(TOOL) python3 $(TOOLS)/calibrate.py measure --seconds $(or $(SECONDS),150)

corrections: build/autotune
	$(TOOL) python3 $(TOOLS)/calibrate.py fit

results: build/autotune
	$(TOOLS)/results.sh $< $(or $(SWEEP),db/sweeps/h100-pytorch.csv) docs

picture: build/autotune
	$(TOOLS)/picture.sh $(or $(REPORT),--op euclid --fp16 --shape 2000x50000x300)

clean:
	rm -rf build

# These three are rewritten only when they change, so that only then is anything rebuilt.
build/embedded.c: FORCE
	@$(UPDATE) $@ $(TOOLS)/embed.sh
build/flags: FORCE
	@$(UPDATE) $@ echo $(COMPILE) $(SANITIZE) $(LDFLAGS) $(LIBS) $(DEPS_SHARED_LIBS)
build/sources: FORCE
	@$(UPDATE) $@ echo $(sort $(LIBRARY_SOURCES) $(CLI_SOURCES) $(SUPPORT_SOURCES))

# The CPU baseline must be a fair rival, and a search quick, so their loops are vectorised.
%/cpu/job.o %/cpu/integers.o %/cpu/screen.o: private COMPILE += -O3 -fopenmp-simd -fno-math-errno -fno-trapping-math

build/objects/%.o: %.c build/flags
	@mkdir -p $(@D)
	$(call SHOW,cc,$<) $(COMPILE) -MMD -MP -c $< -o $@

build/sanitized/objects/%.o: %.c build/flags
	@mkdir -p $(@D)
	$(call SHOW,cc,$< (sanitized)) $(COMPILE) $(SANITIZE) $(TEST_INCLUDES) -MMD -MP -c $< -o $@

build/libautotune.a: $(call plain,$(LIBRARY_SOURCES))
build/sanitized/libautotune.a: $(call sanitized,$(LIBRARY_SOURCES))
# A test takes from this archive only what it calls, and so never the command's main().
build/sanitized/libtesting.a: $(call sanitized,$(SUPPORT_SOURCES) $(CLI_SOURCES))
build/%.a: build/sources
	$(call SHOW,ar) rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)

# Only what autotune.h declares is visible. The library is never unloaded, since it starts threads.
build/$(SONAME) build/install/$(SONAME): $(call plain,$(LIBRARY_SOURCES)) build/sources
	@mkdir -p $(@D)
	$(call SHOW,ld) $(LINK) -shared -Wl,-soname,$(SONAME),-z,defs,-z,nodelete $(filter %.o,$^) \
	    $(DEPS_SHARED_LIBS) $(SYSTEM_LIBS) -o $@

build/libautotune.so: build/$(SONAME)
	@ln -sf $(SONAME) $@

build/autotune build/install/autotune: $(call plain,$(CLI_SOURCES)) build/libautotune.a
	@mkdir -p $(@D)
	$(call SHOW,ld) $(LINK) $^ $(LIBS) -o $@

build/sanitized/autotune: $(call sanitized,$(CLI_SOURCES)) build/sanitized/libautotune.a
	$(call SHOW,ld) $(LINK) $(SANITIZE) $^ $(LIBS) -o $@

# ---- Tests

TEST_SOURCES := $(wildcard $(patsubst %,tests/%/test_*.c,$(or $(ONLY),*))) $(filter %.c,$(ONLY))
TEST_NEEDS := all $(PROGRAMS) $(TEST_SOURCES:%.c=build/sanitized/%)

build/sanitized/tests/%: $(call sanitized,tests/%.c) build/sanitized/libtesting.a build/sanitized/libautotune.a
	@mkdir -p $(@D)
	$(call SHOW,ld) $(LINK) $(SANITIZE) $(filter %.o,$^) $(filter %.a,$^) $(CMOCKA_LIBS) $(LIBS) -o $@

# An area's rules.mk adds to TEST_NEEDS whatever else its tests must have built.
-include $(wildcard tests/*/rules.mk)

# Only the tests that use the Python package need more than the standard library.
TEST_PYTHON := $(if $(filter python release tests/python/% tests/release/%,$(or $(ONLY),python)),python-with-packages,python3)

test: $(TEST_NEEDS)
	@PATH="$$PATH:$(CUDA_ROOT)/bin" $(TOOL) $(TEST_PYTHON) tests/run.py $(ONLY)

-include $(patsubst %.o,%.d,$(call plain,$(LIBRARY_SOURCES) $(CLI_SOURCES)) \
    $(call sanitized,$(LIBRARY_SOURCES) $(CLI_SOURCES) $(wildcard tests/*/*.c)))

include $(TOOLS)/install.mk $(TOOLS)/lint.mk
