#!/usr/bin/env bash
set -euo pipefail
cp -R home/. ~
cd ~/Downloads
mkdir old
truncate --size=640000 fonts.zip
truncate --size=4100000 lecture.mp4
truncate --size=3200000 photos.zip
truncate --size=1700000 slides.zip
truncate --size=2600000 old/disk.iso
truncate --size=2300000 old/drivers.zip
truncate --size=90000 old/icons.zip
