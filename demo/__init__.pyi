from .run import run_demo as run_demo
from .sample import NOTICE as NOTICE
from .settings import DemoSettings as DemoSettings
