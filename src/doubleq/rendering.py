"""Pictures of MuJoCo's models, on a machine with no display."""

import functools
import importlib
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from doubleq.errors import DoubleqError
from doubleq.mujoco_log import route_mujoco_warnings
from doubleq.settings import Run

HEADLESS_BACKENDS = {"linux": ("egl", "osmesa"), "darwin": ("cgl",)}.get(sys.platform, ("glfw",))
# The values of MUJOCO_GL that turn rendering off.
DISABLED = ("disable", "disabled", "off", "false", "0")
REMEDY = (
    "install EGL or OSMesa (on Debian or Ubuntu: sudo apt-get install libosmesa6) and leave MUJOCO_GL unset"
)
SECONDS_TO_PROBE = 120
_PROBE = """
import mujoco
context = mujoco.GLContext(8, 8)
context.make_current()
mujoco.MjrContext(mujoco.MjModel.from_xml_string("<mujoco/>"), 50).free()
context.free()
"""


class NoGraphicsError(DoubleqError):
    pass


def is_mujoco_task(run: Run) -> bool:
    """One of Gymnasium's own, whose model can be had without running a user's code."""
    import gymnasium

    spec = None if run.settings.env_factory else gymnasium.registry.get(run.env)
    return spec is not None and str(spec.entry_point).startswith("gymnasium.envs.mujoco")


def mujoco_task(env_id: str) -> Any:
    """The bare task, with its `model` and `data`."""
    import gymnasium

    route_mujoco_warnings()
    return gymnasium.make(env_id, disable_env_checker=True).unwrapped


def find_backend() -> str:
    """The backend that MUJOCO_GL names if it works, and otherwise the first headless one that does."""
    wanted = os.environ.get("MUJOCO_GL", "").lower().strip()
    named = [wanted] if wanted in (*HEADLESS_BACKENDS, "glfw") else []
    for backend in [] if wanted in DISABLED else [*named, *HEADLESS_BACKENDS]:
        if _works(backend):
            return backend
    raise NoGraphicsError(f"MuJoCo has no OpenGL library to draw with; {REMEDY}")


@functools.cache
def _works(backend: str) -> bool:
    """In another process, as a broken driver can abort, and PyOpenGL binds to one backend for good."""
    environment = os.environ | {"MUJOCO_GL": backend, "PYOPENGL_PLATFORM": backend}
    try:
        probe = [sys.executable, "-P", "-c", _PROBE]
        subprocess.run(probe, env=environment, capture_output=True, timeout=SECONDS_TO_PROBE, check=True)
    except subprocess.SubprocessError:
        return False
    return True


@contextmanager
def camera(task: Any, width: int, height: int) -> Iterator[Callable[[], np.ndarray]]:
    """A function that gives an RGB picture of a Gymnasium MuJoCo task as it now stands."""
    import mujoco

    os.environ["PYOPENGL_PLATFORM"] = backend = find_backend()
    model, data = task.model, task.data
    _set_stage(model, width, height)
    gl = importlib.import_module(f"mujoco.{backend}").GLContext(width, height)
    gl.make_current()
    context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
    mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, context)
    scene, options, viewport = (
        mujoco.MjvScene(model, 10_000),
        mujoco.MjvOption(),
        mujoco.MjrRect(0, 0, width, height),
    )
    # Models that travel have a camera of this name.
    travels = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_CAMERA, "track") >= 0
    view = _side_view(model) if travels else _tasks_own_view(task)

    def picture() -> np.ndarray:
        if travels:
            view.lookat[:2] = data.subtree_com[1, :2]
        # First, as an endless floor is laid out around where the scene's camera is.
        mujoco.mjv_updateCamera(model, data, view, scene)
        mujoco.mjv_updateScene(model, data, options, None, view, mujoco.mjtCatBit.mjCAT_ALL, scene)
        mujoco.mjr_render(viewport, scene, context)
        pixels = np.empty((height, width, 3), np.uint8)
        mujoco.mjr_readPixels(pixels, None, viewport, context)
        return pixels[::-1]

    try:
        yield picture
    finally:
        context.free()
        gl.free()


def _set_stage(model: Any, width: int, height: int) -> None:
    """Changes how the model looks, never how it moves."""
    import mujoco

    model.vis.global_.offwidth, model.vis.global_.offheight = width, height
    # Shadows and reflections make software rendering several times slower.
    model.vis.quality.shadowsize = 0
    model.light_castshadow[:] = model.mat_reflectance[:] = 0
    # The models' dark sky and floor would hide the body in print.
    floors = np.flatnonzero(model.geom_type == mujoco.mjtGeom.mjGEOM_PLANE)
    materials = model.geom_matid[floors]
    backdrops = {*np.flatnonzero(model.tex_type == mujoco.mjtTexture.mjTEXTURE_SKYBOX)}
    for texture in backdrops.union(model.mat_texid[materials[materials >= 0]].flat) - {-1}:
        size = model.tex_width[texture] * model.tex_height[texture] * model.tex_nchannel[texture]
        texels = model.tex_data[model.tex_adr[texture] :][:size]
        texels[:] = 204 + texels // 5
    # A floor holds the body up everywhere, but is drawn only so far, and good policies run past that.
    for floor, material in zip(floors, materials, strict=True):
        size = model.geom_size[floor, :2]
        if material >= 0 and size.all() and not model.mat_texuniform[material]:
            model.mat_texrepeat[material] /= size
            size[:] = 0


def _side_view(model: Any) -> Any:
    """Far enough away to hold the whole body, and from higher up if it is flat."""
    import mujoco

    at_rest = mujoco.MjData(model)
    mujoco.mj_kinematics(model, at_rest)
    body = model.geom_bodyid > 0
    centres, radii = at_rest.geom_xpos[body], model.geom_rbound[body, None]
    low, high = (centres - radii).min(axis=0), (centres + radii).max(axis=0)
    size = max(high[2], *(high - low)[:2])
    view = mujoco.MjvCamera()
    view.lookat[2], view.distance = 0.55 * high[2], 1.65 * size
    view.azimuth, view.elevation = 90, -8 if high[2] > size / 2 else -30
    return view


def _tasks_own_view(task: Any) -> Any:
    import mujoco

    view = mujoco.MjvCamera()
    mujoco.mjv_defaultFreeCamera(task.model, view)
    for name, value in (task.mujoco_renderer.default_cam_config or {}).items():
        setattr(view, name, value)
    return view
