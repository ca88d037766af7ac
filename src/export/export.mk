# Builds schottky-export with the stores whose libraries are present. The top Makefile includes
# this after PGXS.

# A prefix with the libraries under include/ and lib/, if the compiler does not find them itself.
EXPORT_PREFIX ?=
EXPORT_CXX ?= $(CXX)
EXPORT_BUILD ?= build/export

.PHONY: export install-export uninstall-export clean-export
uninstall: uninstall-export
clean: clean-export

uninstall-export:
	rm -f '$(DESTDIR)$(bindir)/schottky-export'

clean-export:
	rm -rf '$(EXPORT_BUILD)'

# Nothing below may run for other goals: the extension needs none of these libraries.
ifneq ($(filter export install-export,$(MAKECMDGOALS)),)

include src/library/sources.mk

export_prefix = $(filter-out /usr,$(EXPORT_PREFIX))
export_includes = -Isrc $(export_prefix:%=-isystem %/include) -idirafter $(includedir)
# As with headers, the server's folder comes last: it may hold a C library that is not the
# compiler's own. The linker sees -Wl,-L after the compiler's folders, and a plain -L before them.
export_libdirs = $(export_prefix:%=-L%/lib) -Wl,-L,$(libdir) \
	$(export_prefix:%=-Wl,-rpath,%/lib) -Wl,-rpath,$(libdir)

export_compiler = $(EXPORT_CXX) $(export_includes)
export_has = $(call compiles,$(export_compiler),$1)

export_stores := $(strip $(if $(call export_has,rocksdb/version.h),rocksdb) \
	$(if $(call export_has,lmdb.h),lmdb) \
	$(if $(call export_has,hiredis/hiredis.h uriparser/Uri.h),valkey))
export_missing = $(filter-out $(export_stores),rocksdb lmdb valkey)
export_libs = $(patsubst %,-l%,pq $(subst valkey,hiredis uriparser ssl,$(export_stores)) crypto) \
	$(LIBRARY_LIBS)
packages_rocksdb = librocksdb-dev
packages_lmdb = liblmdb-dev
packages_valkey = libhiredis-dev and liburiparser-dev

export_sources = $(filter-out $(addsuffix %,$(export_missing:%=src/export/stores/%)), \
	$(wildcard src/export/*.cpp src/export/*/*.cpp))
export_objects = $(export_sources:src/export/%.cpp=$(EXPORT_BUILD)/%.o) \
	$(LIBRARY_SOURCES:src/%.cpp=$(EXPORT_BUILD)/%.o)
export_flags = -std=c++20 -O2 -Wall -Wextra $(WERROR) $(export_includes) \
	-DSCHOTTKY_VERSION=\"$(EXTVERSION)\" $(export_stores:%=-DSCHOTTKY_WITH_%)

export: $(EXPORT_BUILD)/schottky-export
	@echo 'Built $< with these stores: $(strip $(export_stores) file)$(foreach \
		store,$(export_missing),; $(store) needs $(packages_$(store)))'

install-export: export
	$(MKDIR_P) '$(DESTDIR)$(bindir)'
	$(INSTALL_PROGRAM) $(EXPORT_BUILD)/schottky-export '$(DESTDIR)$(bindir)/'

$(EXPORT_BUILD)/schottky-export: $(export_objects)
	$(EXPORT_CXX) -o $@ $^ $(export_libdirs) -Wl,--allow-shlib-undefined -pthread $(export_libs)

# This runs a few times a second, and its library takes long to optimise.
$(EXPORT_BUILD)/progress.o: export_extra = -O0

# A release build of RocksDB has no type information for a subclass to refer to.
$(EXPORT_BUILD)/stores/rocksdb_database.o: export_extra = -fno-rtti

export_compile = $(EXPORT_CXX) $(export_flags) $(export_extra) -MMD -MP -c -o $@ $<
$(EXPORT_BUILD)/%.o: src/export/%.cpp $(EXPORT_BUILD)/flags
	$(export_compile)
$(EXPORT_BUILD)/library/%.o: src/library/%.cpp $(EXPORT_BUILD)/flags
	$(export_compile)

# Rewritten only when it differs, so that a new compiler or library rebuilds the program.
.PHONY: export-flags
$(EXPORT_BUILD)/flags: export-flags
	$(call require_compiler,$(export_compiler))
	$(call require_header,$(export_compiler),libpq-fe.h,libpq-dev,libpq)
	$(call require_header,$(export_compiler),openssl/sha.h,libssl-dev,openssl)
	$(call require_header,$(export_compiler),nlohmann/json_fwd.hpp,nlohmann-json3-dev,nlohmann_json)
	$(call require_header,$(export_compiler),unicode/ucol.h,libicu-dev,icu)
	@$(MKDIR_P) $(sort $(dir $(export_objects)))
	@echo $(EXPORT_CXX) $(export_flags) | cmp -s - $@ || echo $(EXPORT_CXX) $(export_flags) >$@

-include $(export_objects:.o=.d)

endif
