"""The LibreOffice tests again, on the newer version that an image gets when it extends ours."""

import secrets

import pytest

from image import containers
from trees.conftest import office  # noqa: F401
from trees.test_office import *  # noqa: F403
from trees.test_programs import (  # noqa: F401
    test_calc_keeps_a_value_with_line_breaks_in_its_own_cell,
    test_calc_s_errors_and_corrections_are_told_apart_from_failures,
    test_calc_saves_a_formula_as_csv,
    test_calc_shows_its_visible_cells_far_down,
    test_writer_is_typed_into_and_read,
    test_writer_s_menus_and_drop_downs_are_used_by_name,
)

DOCKERFILE = f"""FROM {containers.IMAGE}
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \\
      libreoffice-calc libreoffice-gtk3 libreoffice-impress libreoffice-writer python3
"""


@pytest.fixture(scope="module")
def office_image():
    name = f"deskhand-test-office-{secrets.token_hex(4)}"
    containers.run("docker", "build", "--network=host", "--tag", name, "-", input=DOCKERFILE)
    yield name
    containers.run("docker", "rmi", "--no-prune", name)


@pytest.fixture
def service(office_image, docker_run):
    return docker_run(image=office_image)
