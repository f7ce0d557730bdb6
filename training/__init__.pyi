from .preflight import train as train
from .processes import join_processes as join_processes
from .reproduce_settings import ReproduceSettings as ReproduceSettings
from .reproducing import reproduce as reproduce
from .settings import TrainSettings as TrainSettings
