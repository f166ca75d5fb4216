#!/bin/sh
# Installs Pinna on Raspberry Pi OS. pinna-install.service runs this until it succeeds.
set -eu
export DEBIAN_FRONTEND=noninteractive
# In case the power went during an earlier try.
dpkg --configure --pending
apt-get update
apt-get install --yes --no-install-recommends --fix-broken \
  "$(dirname "$0")/pinna_$(dpkg --print-architecture).deb" avahi-daemon libnss-mdns libnss-myhostname iw
# The account that Imager made.
if id 1000; then usermod --append --groups pinna "$(id -nu 1000)"; fi
# A board that hangs restarts by itself. 15 s is the most that a Pi's watchdog can count.
mkdir -p /etc/systemd/system.conf.d
printf '[Manager]\nRuntimeWatchdogSec=15\n' >/etc/systemd/system.conf.d/pinna-watchdog.conf
sync
systemctl disable pinna-install.service
# Once this script has let go of the boot partition, pinna-card can make it private.
systemd-run --on-active=5 --timer-property=AccuracySec=1 systemctl start pinna-card.service
