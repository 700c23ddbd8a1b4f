"""AscendC's high-level library: calls that each issue many basic instructions."""
