"""The AscendC lab: an editor for C++, over the debugger."""
