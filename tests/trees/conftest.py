import pytest

from harness.trees import Form

OFFICE_SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
</oor:items>"""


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


@pytest.fixture
def office(desktop):
    """Without the tip that LibreOffice shows on its first start."""
    desktop.put(".config/libreoffice/4/user/registrymodifications.xcu", OFFICE_SETTINGS)
    return desktop
