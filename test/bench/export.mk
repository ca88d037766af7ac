$(eval $(call program,peak_memory,test/export/peak_memory.cpp,))
