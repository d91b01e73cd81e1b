"""The live page: a front that draws the bridge's events, and works virtual boards."""
