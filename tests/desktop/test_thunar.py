import io

from PIL import Image

from harness.pictures import GREEN, RED, centre_of
from harness.waiting import eventually, eventually_equal


def install_plain_icons(desktop, colours):
    """The home's icons win over the system's, so a file and a folder can be found by their colour."""
    theme = desktop.shell("xfconf-query -c xsettings -p /Net/IconThemeName").strip()
    index = "[Icon Theme]\nName=Plain\nDirectories=all\n[all]\nSize=48\nMinSize=8\nMaxSize=512\nType=Scalable\n"
    desktop.put(f".icons/{theme}/index.theme", index)
    for name, colour in colours.items():
        icon = io.BytesIO()
        Image.new("RGB", (48, 48), colour).save(icon, "PNG")
        desktop.put(f".icons/{theme}/all/{name}.png", icon.getvalue())


def test_ctrl_drag_copies_a_file_into_a_folder(desktop):
    install_plain_icons(desktop, {"text-plain": RED, "folder": GREEN, "inode-directory": GREEN})
    desktop.shell("xfconf-query -c thunar -p /default-view -s ThunarIconView")
    desktop.shell("mkdir -p work/box && echo words > work/note.txt")
    window = desktop.act("launch_app", app="thunar", open=["work"])["window"]

    def icons():
        file = centre_of(desktop.act("screenshot", window=window["id"], scale=1).image, RED)
        # The side pane and the path bar show folders too, but only small ones, or on other rows.
        row = {"x": file["x"] - 180, "y": file["y"] - 10, "width": 230, "height": 20}
        strip = desktop.act("screenshot", region=row, scale=1).image
        return {"from": centre_of(strip, RED), "to": centre_of(strip, GREEN)}

    desktop.act("drag", **eventually(icons), modifiers=["ctrl"])
    eventually_equal(lambda: desktop.exec("cat work/box/note.txt work/note.txt")["stdout"], "words\nwords\n")
