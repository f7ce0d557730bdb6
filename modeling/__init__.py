"""The bag relation model. Its files travel with saved models, so they import nothing from the other folders."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
