"""The tiling view: how a broadcast is divided among cores and tiles."""
