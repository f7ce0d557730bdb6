"""A model-written sample corpus and knowledge base, and the whole path run over them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
