"""Running an instruction quickly. `moves.execute` is the plain way, and tests compare the two.

An executor is chosen once, and then serves wherever the operands lie, as long as those that
overlap do so in the same way. It changes no byte itself. It returns the writes to make, and
making them twice does no harm, so that an interrupted call can always be completed.
"""
