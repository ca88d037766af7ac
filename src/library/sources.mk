# What a program needs to compile the library into itself. The headers are those of ICU, OpenSSL
# and nlohmann/json.
LIBRARY_SOURCES = $(wildcard src/library/*.cpp)
LIBRARY_LIBS = -licui18n -licuuc -lcrypto
