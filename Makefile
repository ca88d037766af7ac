EXTENSION = schottky
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" schottky.control)

# These goals set up their own server and tools, so they must work where there is no pg_config.
TASKS = demo shell test bench lint fuzz soak sanitize dist
# These need no PostgreSQL at all.
LIBRARY_GOALS = lib install-lib uninstall-lib clean-lib

ifneq ($(filter $(TASKS),$(MAKECMDGOALS)),)

.PHONY: $(TASKS)
$(TASKS):
	@scripts/$@ $(ONLY)

else ifneq ($(filter $(LIBRARY_GOALS),$(MAKECMDGOALS)),)

include src/library/library.mk

else

MODULE_big = schottky
OBJS = $(patsubst %.cpp,%.o,$(filter-out src/export/% src/library/%, \
	$(wildcard src/*.cpp src/*/*.cpp src/*/*/*.cpp)))
DATA = $(wildcard sql/schottky--*.sql)
REGRESS = $(sort $(basename $(notdir $(filter-out sql/schottky--%,$(wildcard sql/*.sql)))))
REGRESS_OPTS = --load-extension=schottky --encoding=UTF8 --no-locale
EXTRA_CLEAN = $(OBJS:.o=.d)

PG_CPPFLAGS = -Isrc -isystem $(includedir_server) $(ICU_CFLAGS) \
	-DSCHOTTKY_VERSION='"$(EXTVERSION)"'
# SLP vectorisation would keep a writer's pointers in pairs in vector registers, which is slower.
PG_CXXFLAGS = -std=c++20 -Wall -Wextra $(WERROR) -fno-exceptions -fno-rtti \
	-fno-semantic-interposition -fno-tree-slp-vectorize -MMD -MP
SHLIB_LINK = $(ICU_LIBS)

# The JIT has nothing to gain from inlining us, and bitcode would need the server's own clang.
override with_llvm = no

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include src/requirements.mk
include $(PGXS)
-include $(OBJS:.o=.d)
-include src/export/export.mk

# conda-forge's PGXS names a compiler that is installed beside pg_config.
export PATH := $(PATH):$(bindir)
COMPILER = $(CXX) $(CXXFLAGS)

# PGXS's HEADERS would flatten the two folders.
header_dir = $(DESTDIR)$(includedir_server)/extension/schottky
.PHONY: install-headers uninstall-headers
install: install-headers
uninstall: uninstall-headers

install-headers:
	$(MKDIR_P) '$(header_dir)/kernel' '$(header_dir)/collation'
	$(INSTALL_DATA) src/kernel/*.h '$(header_dir)/kernel/'
	$(INSTALL_DATA) src/collation/*.h '$(header_dir)/collation/'

uninstall-headers:
	rm -rf '$(header_dir)'

endif
