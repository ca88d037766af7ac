# Builds the fuzz targets for scripts/fuzz. They need Clang, so they are not among programs.mk's.
FUZZ_CXX ?= clang++

build/fuzz/%_fuzz: test/fuzz/%_fuzz.cpp
	@mkdir -p $(@D)
	$(FUZZ_CXX) -std=c++20 -O1 -g1 -Wall -Wextra -Werror -Isrc -Itest -MMD -MP \
	  -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -o $@ $<

-include $(wildcard build/fuzz/*.d)
