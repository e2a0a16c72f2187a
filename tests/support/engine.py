"""hullcast.Engine, with the compiled module that is in the build folder."""

import hullcast
from tests.support.files import ROOT

hullcast.__path__.append(str(ROOT / "build/python"))
Engine = hullcast.Engine
