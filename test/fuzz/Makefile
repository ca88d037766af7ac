# Builds the fuzz targets for scripts/fuzz. They need Clang, so they are not among programs.mk's.
include src/library/sources.mk

FUZZ_CXX ?= clang++
# Clang uses the system's libraries. Only nlohmann/json, which is all headers, may come from TOOLS.
compile = $(FUZZ_CXX) -std=c++20 -O1 -g1 -Wall -Wextra -Werror -Isrc -Itest -MMD -MP \
	-idirafter $(TOOLS)/include -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
with_library = build/fuzz/library_fuzz build/fuzz/descriptor_fuzz

build/fuzz/%_fuzz: test/fuzz/%_fuzz.cpp
	@mkdir -p $(@D)
	$(compile) -o $@ $< $(filter %.o,$^) $(LDLIBS)

$(with_library): $(LIBRARY_SOURCES:src/library/%.cpp=build/fuzz/%.o)
$(with_library): LDLIBS = $(LIBRARY_LIBS)

build/fuzz/%.o: src/library/%.cpp
	@mkdir -p $(@D)
	$(compile) -c -o $@ $<

-include $(wildcard build/fuzz/*.d)
