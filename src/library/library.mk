# Builds and installs libschottky. It needs no PostgreSQL, so the top Makefile includes this in
# place of PGXS.
include src/library/sources.mk

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
CXXFLAGS ?= -O2
# A prefix with ICU, OpenSSL and nlohmann/json, if the compiler does not find them.
LIB_DEPENDENCIES ?=
LIB_BUILD ?= build/library

# Other programs read these folders' names from the pkg-config and CMake files, whose syntax has a
# use for the characters below.
reserved := ' " \ \# $$ ;
is_unfit = $(filter-out /%,$(firstword $1))$(strip $(foreach c,$(reserved),$(findstring $c,$1)))
$(foreach folder,LIBDIR INCLUDEDIR,$(if $(call is_unfit,$($(folder))),$(error cannot install into \
	$($(folder)): PREFIX and $(folder) must start with / and have none of $(reserved))))

# It rises with any change that would break a program built before it.
soname = libschottky.so.1
shared_file = libschottky.so.$(EXTVERSION)
dependencies = $(filter-out /usr,$(LIB_DEPENDENCIES))
objects = $(LIBRARY_SOURCES:src/library/%.cpp=$(LIB_BUILD)/%.o)
# SLP vectorisation would keep a writer's pointers in pairs in vector registers, which is slower.
compile = $(CXX) -std=c++20 -Wall -Wextra $(WERROR) -fPIC -fvisibility=hidden \
	-fno-semantic-interposition -fno-tree-slp-vectorize $(dependencies:%=-isystem %/include) \
	$(CPPFLAGS) $(CXXFLAGS)

headers = $(DESTDIR)$(INCLUDEDIR)/schottky
libraries = $(DESTDIR)$(LIBDIR)
# $(call fill_in,TEMPLATE,FOLDER)
fill_in = sed $(foreach name,LIBDIR INCLUDEDIR,-e 's;@$(name)@;$(subst &,\&,$($(name)));') \
	-e 's;@VERSION@;$(EXTVERSION);' src/library/$1.in >'$(libraries)/$2/$1' && \
	chmod 644 '$(libraries)/$2/$1'

.PHONY: $(LIBRARY_GOALS) library-flags

lib: $(LIB_BUILD)/$(soname)

install-lib: lib
	install -d '$(headers)/kernel' '$(headers)/collation' '$(headers)/library' \
		'$(libraries)/pkgconfig' '$(libraries)/cmake/schottky'
	install -m 644 src/library/schottky.h '$(headers)/'
	install -m 644 src/kernel/*.h '$(headers)/kernel/'
	install -m 644 src/collation/*.h '$(headers)/collation/'
	install -m 644 $(patsubst %,src/library/%.h,arena error key_codec value) '$(headers)/library/'
	install -m 755 $(LIB_BUILD)/$(soname) '$(libraries)/$(shared_file)'
	ln -sf $(shared_file) '$(libraries)/$(soname)'
	ln -sf $(soname) '$(libraries)/libschottky.so'
	$(call fill_in,schottky.pc,pkgconfig)
	$(call fill_in,schottky-config.cmake,cmake/schottky)
	$(call fill_in,schottky-config-version.cmake,cmake/schottky)

uninstall-lib:
	rm -rf '$(headers)' '$(libraries)/cmake/schottky'
	rm -f '$(libraries)'/libschottky.so* '$(libraries)/pkgconfig/schottky.pc'

clean-lib:
	rm -rf '$(LIB_BUILD)'

$(LIB_BUILD)/$(soname): $(objects)
	$(CXX) -shared -o $@ $^ -Wl,-soname,$(soname) $(dependencies:%=-L%/lib) \
		$(dependencies:%=-Wl,-rpath,%/lib) $(LDFLAGS) -pthread $(LIBRARY_LIBS)

$(LIB_BUILD)/%.o: src/library/%.cpp $(LIB_BUILD)/flags
	$(compile) -MMD -MP -c -o $@ $<

# Rewritten only when it differs, so that a new compiler or ICU rebuilds the library.
$(LIB_BUILD)/flags: library-flags
	@mkdir -p $(@D)
	@echo $(compile) | cmp -s - $@ || echo $(compile) >$@

-include $(objects:.o=.d)
