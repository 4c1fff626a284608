from .api import check, fix
from .errors import *
from .history import *
from .rules.error_text import read_error
