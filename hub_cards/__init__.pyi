from .publishing import push as push
from .settings import PushSettings as PushSettings
