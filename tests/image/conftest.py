import pytest

from image.containers import IMAGE, Container, Project, run


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    try:
        project.up()
        yield project
    finally:
        project.compose("down", "--volumes", "--timeout=0")


@pytest.fixture
def api(project):
    return project.api.in_new_session()


@pytest.fixture(scope="module")
def plain():
    """A first start, by `docker run` with no options."""
    id = run("docker", "run", "--detach", "--publish=127.0.0.1::8722", IMAGE)
    yield Container(id)
    run("docker", "rm", "--force", id)


@pytest.fixture
def docker_run():
    ids = []

    def start(*options, image=IMAGE):
        ids.append(run("docker", "run", "--detach", "--publish=127.0.0.1::8722", *options, image))
        return Container(ids[-1])

    yield start
    run("docker", "rm", "--force", *ids)
