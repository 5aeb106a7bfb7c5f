#!/usr/bin/env bash
set -euo pipefail
cp -R home/. ~
