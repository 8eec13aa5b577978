"""What each key does, in windows and pages alike."""

# A clicker sends Page Down and Page Up, or arrows. Its "start the show" button sends F5 and Escape
# in turn, and its "blank the screen" button sends b or a full stop.
ACTION_OF_KEY = {
    "pagedown": "step",
    "right": "step",
    "down": "step",
    "pageup": "back",
    "left": "back",
    "up": "back",
    " ": "toggle",
    "f5": "play",
    "escape": "pause",
    "b": "blank",
    ".": "blank",
    "r": "reset",
    "home": "reset",
    "f": "fullscreen",
}
