# Sourced by ./run: installs the system's and Python's packages that are missing.

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Debian starts a package's services when it is installed, and again at each boot. The tests start
# their own, so neither may happen.
apt_install_quietly() (
    policy=/usr/sbin/policy-rc.d
    if [ ! -e $policy ]; then
        trap 'as_root rm -f $policy' EXIT
        printf '#!/bin/sh\nexit 101\n' | as_root tee $policy >/dev/null
        as_root chmod +x $policy
    fi
    as_root env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
        apt-get install -y -q --no-install-recommends -o DPkg::Lock::Timeout=300 "$@"
    if [ -d /run/systemd/system ]; then
        for unit in $(dpkg -L "$@" | grep -E '/systemd/system/[^/@]+\.(service|socket)$'); do
            as_root systemctl --quiet disable "${unit##*/}"
        done
    fi
)

# A name counts as installed if a package has it or provides it.
missing_packages() {
    local present
    present=$(dpkg-query -W -f '${db:Status-Status} ${Package}, ${Provides}\n' |
        sed -n 's/^installed //p' | tr ',' '\n' | awk 'NF {print $1}')
    for package; do
        grep -qxF -- "$package" <<<"$present" || echo "$package"
    done
}

# install_system_packages LIST...: the lists are the names of files in this folder.
install_system_packages() {
    local list wanted=() missing=() known=() package
    for list; do
        mapfile -t -O ${#wanted[@]} wanted < <(sed 's/ *#.*//; /^$/d' "packages/$list.txt")
    done
    if ! command -v apt-get >/dev/null; then
        say "This is not Debian or Ubuntu. Going on, assuming the equivalents of: ${wanted[*]}"
        return
    fi
    mapfile -t missing < <(missing_packages "${wanted[@]}")
    [ ${#missing[@]} -gt 0 ] || return 0
    say "Installing with apt-get: ${missing[*]}"
    if [ "$(id -u)" != 0 ] && ! command -v sudo >/dev/null; then
        die "that needs root, and there is no sudo. As root, run: apt-get install ${missing[*]}"
    fi
    as_root apt-get update -q || say "Some package lists could not be updated; going on."
    # Releases split their packages differently. Whatever really needs one of these still fails.
    for package in "${missing[@]}"; do
        if [ -n "$(apt-cache show "$package" 2>/dev/null)" ]; then
            known+=("$package")
        else
            say "This release has no package named $package."
        fi
    done
    [ ${#known[@]} = 0 ] || apt_install_quietly "${known[@]}"
}

# install_python_packages FILE...: into build/venv, which then leads the PATH.
install_python_packages() {
    local venv=$PWD/build/venv file
    "$venv/bin/python" -m pip --version >/dev/null 2>&1 || python3 -m venv --clear "$venv"
    for file; do
        cmp -s "$file" "$venv/${file##*/}" && continue
        say "Installing the Python packages in $file into build/venv"
        "$venv/bin/python" -m pip install --quiet --disable-pip-version-check -r "$file"
        cp "$file" "$venv/"
    done
    PATH=$venv/bin:$PATH
}
