"""Games that are already written for another interface. Importing this needs none of their libraries."""

from fminimax.adapters.easyai import from_easyai
from fminimax.adapters.mutable import from_mutable
from fminimax.adapters.openspiel import from_openspiel
from fminimax.adapters.python_chess import from_chess
from fminimax.adapters.textbook import GameState, from_state, minimax

__all__ = ["GameState", "from_chess", "from_easyai", "from_mutable", "from_openspiel", "from_state", "minimax"]
