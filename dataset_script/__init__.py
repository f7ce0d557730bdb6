"""From text and a knowledge base, or from other relation data, to a DiS-ReX dataset."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
