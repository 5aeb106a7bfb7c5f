import pytest

from harness.trees import Form


@pytest.fixture
def make_form(desktop):
    made = []

    def make(toolkit="gtk3"):
        made.append(Form(desktop, toolkit))
        return made[-1]

    yield make
    for form in made:
        form.close()


@pytest.fixture(params=["gtk3", "gtk4", "qt"])
def any_form(request, make_form):
    return make_form(request.param)


@pytest.fixture
def form(make_form):
    return make_form()
