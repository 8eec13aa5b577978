"""Hand out assignments, check one student's solution, or mark a whole class."""

import lazy_loader

# Imported on first use, since the process that runs a student's code starts by loading this file.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
