$(eval $(call program,native_store,test/export/native_store.cpp,-lrocksdb -llmdb -lhiredis))
$(eval $(call program,rocksdb_owner,test/export/rocksdb_owner.cpp,-lrocksdb))

build/programs/faults.so: test/export/faults.cpp
	@mkdir -p $(@D)
	$(CXX) $(filter-out -MMD -MP,$(CXXFLAGS)) -shared -fPIC -o $@ $< -ldl
