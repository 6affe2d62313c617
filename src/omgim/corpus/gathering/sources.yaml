# What `omgim gather` reads, in this order. A pair that comes twice is credited to the first source.
# Save a copy with `omgim gather --list_sources > sources.yaml`, edit it, and pass it with --sources.
#
# package: its name, or a list of names of which the first that exists is taken. {lang} stands for the language.
# english: the package with the English text, for one that does not use gettext.
# licence: goes on the model card as it is written here.

# The Debian release that --mirror reads. apt takes the machine's own.
suite: bookworm

debian:
  - {package: "libreoffice-l10n-{lang}", licence: MPL-2.0}
  - {package: "libreoffice-help-{lang}", english: libreoffice-help-en-us, licence: MPL-2.0}
  - {package: "firefox-esr-l10n-{lang}", english: firefox-esr-l10n-en-gb, licence: MPL-2.0}
  - {package: "thunderbird-l10n-{lang}", english: thunderbird-l10n-en-gb, licence: MPL-2.0}
  - {package: chromium-l10n, licence: BSD-3-Clause}
  - {package: wordpress-l10n, licence: GPL-2+}

  # Graphics, sound and video
  - {package: blender-data, licence: GPL-2+}
  - {package: inkscape, licence: GPL}
  - {package: gimp-data, licence: "GPL-3+, parts GPL-2+, LGPL-3+, MIT, BSD"}
  - {package: krita-l10n, licence: GPL and LGPL}
  - {package: kdenlive-data, licence: GPL-2+}
  - {package: vlc-l10n, licence: GPL-2+}
  - {package: audacity-data, licence: CC-BY-3.0 or GPL-2+}
  - {package: shotwell-common, licence: LGPL-2.1}
  - {package: rhythmbox-data, licence: GPL-2+}

  # Desktops and their applications
  - {package: libgtk-3-common, licence: LGPL-2+}
  - {package: evolution-common, licence: LGPL-2 or LGPL-3}
  - {package: gnucash-common, licence: GPL-2+}
  - {package: gnome-control-center-data, licence: "GPL-2+, parts GPL-3+, LGPL, MIT, CC0"}
  - {package: gnome-software-common, licence: GPL-2+}
  - {package: gnome-shell-common, licence: GPL-2+}
  - {package: gnome-terminal-data, licence: GPL-3+}
  - {package: nautilus-data, licence: GPL-3+}
  - {package: epiphany-browser-data, licence: GPL-3+}
  - {package: gedit-common, licence: GPL-2}
  - {package: gparted-common, licence: GPL-2+}
  - {package: plasma-workspace-data, licence: GPL-2+}
  - {package: [kate5-data, kate-data], licence: LGPL-2+}
  - {package: kmail, licence: GPL-2+}
  - {package: kio, licence: LGPL-2+}
  - {package: okular, licence: GPL-2+}
  - {package: konsole, licence: GPL-2+}
  - {package: pidgin-data, licence: GPL-2+}
  - {package: filezilla-common, licence: GPL-2+}
  - {package: geany-common, licence: GPL-2+}

  # Servers and the command line
  - {package: [postgresql-15, postgresql-17, postgresql-16], licence: PostgreSQL}
  - {package: [postgresql-client-15, postgresql-client-17, postgresql-client-16], licence: PostgreSQL}
  - {package: git, licence: GPL-2}
  - {package: network-manager, licence: GPL-2+}
  - {package: libc-l10n, licence: LGPL-2.1+}
  - {package: coreutils, licence: GPL-3+}

wheels:
  - {package: django, licence: BSD-3-Clause}
  - {package: wagtail, licence: BSD-3-Clause}
  - {package: sphinx, licence: BSD-2-Clause}
  - {package: horizon, licence: Apache-2.0}
  - {package: django-allauth, licence: MIT}
  - {package: django-cms, licence: BSD-3-Clause}

# Folders with gettext catalogs. Those that do not exist are skipped.
installed:
  - /usr/share/locale
  - /usr/share/locale-langpack
  - /usr/local/share/locale
  - /opt/homebrew/share/locale
