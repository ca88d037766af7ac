# Builds the test and benchmark programs. `program NAME` in scripts/lib/toolchain.sh runs it.
# Each folder of test/ lists its own in a .mk file, with the function below.

CXX = $(TOOLS_CXX)
CXXFLAGS = -std=c++20 -O2 -g1 -Wall -Wextra -Werror -Isrc -Itest -isystem $(TOOLS)/include -MMD -MP
LDFLAGS = -L$(TOOLS)/lib -Wl,-rpath,$(TOOLS)/lib -Wl,--allow-shlib-undefined -pthread
GTEST = -lgtest_main -lgtest
ICU = -licui18n -licuuc

# $(eval $(call program,NAME,SOURCES,LIBRARIES))
define program
build/programs/$1: $(patsubst %.cpp,build/programs/objects/%.o,$2)
	$$(CXX) -o $$@ $$^ $$(LDFLAGS) $3
-include $(patsubst %.cpp,build/programs/objects/%.d,$2)
endef

build/programs/objects/%.o: %.cpp
	@mkdir -p $(@D)
	$(CXX) $(CXXFLAGS) -c -o $@ $<

include $(wildcard test/*/*.mk)
