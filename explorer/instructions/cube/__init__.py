"""The cube path: GM to L1, L1 to L0A and L0B, Mmad into L0C, and Fixpipe out of it."""
