"""The face that C++ calls: the headers, the compiler's driver and the bridge to a Machine."""
