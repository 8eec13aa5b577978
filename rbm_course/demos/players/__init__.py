"""The ways to play a story: in a window, in a web page, or as slides in matplotlib."""
