# Names a missing package in one line, in place of the compiler's errors. The top Makefile includes
# this just before PGXS.

# $(call lacks,WHAT,DEBIAN PACKAGE,CONDA-FORGE PACKAGE)
lacks = $(error $1 is missing: install $2 (Debian) or $3 (conda-forge))

# $(call compiles,COMPILER AND FLAGS,HEADERS) is empty if the compiler cannot find one of them.
compiles = $(shell PATH='$(PATH)' $1 -std=c++20 -E -x c++ $(2:%=-include %) /dev/null \
	>/dev/null 2>&1 && echo yes)

# $(call require_header,COMPILER AND FLAGS,HEADER,DEBIAN PACKAGE,CONDA-FORGE PACKAGE)
require_header = $(if $(call compiles,$1,$2),,$(call lacks,$2,$3,$4))
require_compiler = $(if $(call compiles,$1,version),,$(call lacks,A C++20 compiler,g++,cxx-compiler))

server_package = postgresql-server-dev-$(or $(MAJORVERSION),all)
ifeq ($(wildcard $(PGXS)),)
$(call lacks,pg_config or its PGXS,$(server_package),postgresql)
endif

# This comes before all that PGXS adds to the goal. PGXS sets the variables in the recipe.
.PHONY: requirements
all: requirements
requirements:
	@: $(call require_compiler,$(CXX))
	@: $(if $(wildcard $(includedir_server)/postgres.h),, \
		$(call lacks,postgres.h,$(server_package),postgresql))
	@: $(if $(filter yes,$(with_icu)), \
		$(call require_header,$(CXX) $(CPPFLAGS),unicode/uversion.h,libicu-dev,icu))
