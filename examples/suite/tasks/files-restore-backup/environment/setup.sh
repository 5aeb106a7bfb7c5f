#!/usr/bin/env bash
set -euo pipefail
cp -R home/. ~
cd ~/Backups
touch --date='2026-03-02 10:00' budget-v2.csv
touch --date='2026-06-15 10:00' budget-final.csv
touch --date='2026-09-21 10:00' budget-copy.csv
touch --date='2026-10-30 10:00' contacts.csv
