# shellcheck shell=bash
# Sourced by the test scripts, from the project's root: building, running pytest and counting.

# shellcheck source=deploy/packages.sh
source deploy/packages.sh

# Each step has a folder of JUnit files here. A script that a step runs has one inside the step's.
if [[ -z ${GRAFT_RESULTS:-} ]]; then
    trap 'rm -rf "$GRAFT_RESULTS"' EXIT
fi
GRAFT_RESULTS=$(mktemp -d -p "${GRAFT_RESULTS:-}")
export GRAFT_RESULTS

# install_server PROGRAM PACKAGE
# Debian starts a server that it installs, and enables it for every boot. The tests start their own.
install_server() {
    local status=0
    PATH=$PATH:/usr/sbin command -v "$1" >/dev/null && return
    as_root systemctl --quiet mask "$1.service"
    install_packages "$2" || status=$?
    as_root systemctl --quiet unmask "$1.service"
    ((status == 0)) && as_root systemctl --quiet disable "$1.service"
}

# Ubuntu has Chromium only as a snap, so there Playwright fetches its own.
install_browser() {
    if grep -qx 'ID=debian' /etc/os-release; then
        install_packages chromium
    else
        "$(tests/environments/provide browser)/bin/playwright" install --with-deps --only-shell chromium
    fi
}

install_test_packages() {
    require_release 12 24.04
    install_package_lists deploy/packages.txt tests/packages.txt
    install_server nginx nginx-light
    install_server redis-server redis-server
}

# build FOLDER [MESON OPTION...]
# The folder may have been set up with no tests, as deploy/run does before Check is installed.
build() {
    local folder=$1 again=()
    shift
    [[ ! -f $folder/build.ninja ]] || again=(--reconfigure)
    meson setup "${again[@]}" "$folder" -Dtests=enabled -Dwerror="${CI:-false}" "$@" >/dev/null
    ninja -C "$folder" --quiet
}

# step NAME COMMAND...: the tests that the command writes as JUnit to the file in $JUNIT, or those
# of its own steps. A command that fails, or that runs no test, counts as a failed test.
step() {
    local name=$1 started=$SECONDS status=0
    shift
    echo "== $name"
    local -x GRAFT_RESULTS=$GRAFT_RESULTS/$name
    local -x JUNIT=$GRAFT_RESULTS/tests.xml
    mkdir -p "$GRAFT_RESULTS"
    "$@" || status=$?
    if ((status == 0)) && ! summarise >/dev/null; then
        echo "$name ran no test, or hid a failed one"
        status=1
    fi
    if ((status)) && ! grep -qrE '<(failure|error)' "$GRAFT_RESULTS"; then
        echo '<testcase><failure/></testcase>' >"$GRAFT_RESULTS/status.xml"
    fi
    echo "== $name: $( ((status)) && echo FAILED || echo ok), $((SECONDS - started)) s"
}

# side_by_side FUNCTION FUNCTION: most steps use one core. The second's output comes at the end.
# They run as a pipeline, because a background job would ignore Ctrl-C.
side_by_side() {
    local log=$GRAFT_RESULTS/aside.log
    { "$2" >"$log" 2>&1 </dev/null; } | { "$1" </dev/null; }
    cat "$log"
}

# as_one_test COMMAND...: for a step that is a single check, which passes if the command does.
as_one_test() {
    "$@" && echo '<testcase/>' >"$JUNIT"
}

# check_suites FOLDER
check_suites() {
    local status=0 log=$1/meson-logs/testlog.junit.xml
    rm -f "$log"
    meson test -C "$1" --no-rebuild --quiet --print-errorlogs || status=$?
    cp "$log" "$JUNIT" && return $status
}

# in_environment NAME COMMAND...
# GraphScope listens on every address and leaves processes behind, so it gets namespaces of its own.
in_environment() {
    local name=$1 environment apart=()
    shift
    environment=$(tests/environments/provide "$name") || return
    if [[ $name == graphscope ]]; then
        apart=(unshare --net --pid --fork --kill-child --mount-proc)
        ((EUID == 0)) || apart+=(--map-root-user)
        apart+=(sh -c 'ip link set lo up && exec "$@"' sh)
    fi
    PATH=$environment/bin:$PATH:/usr/sbin PYTHONPATH=$PWD/tests:$PWD/client "${apart[@]}" "$@"
}

# run_pytest ENVIRONMENT ARGUMENT...
run_pytest() {
    local name=$1
    shift
    in_environment "$name" python -m pytest -c tests/pytest.ini --junit-xml "$JUNIT" "$@"
}

# Prints "N passed, N failed", and fails unless some passed and none failed.
summarise() {
    /usr/bin/python3 tests/support/summary.py "$GRAFT_RESULTS"
}
