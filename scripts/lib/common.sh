# shellcheck shell=bash
# What the scripts share. They run from the top of the checkout.

JOBS=${JOBS:-$(getconf _NPROCESSORS_ONLN)}

# Configures a build folder, and is quiet unless that fails. usage: configure FOLDER [CMAKE OPTION...]
configure() {
    local folder=$1 output
    shift
    local generator=(-G Ninja)
    if [[ -f $folder/CMakeCache.txt ]]; then generator=(); fi
    output=$(cmake -S . -B "$folder" "${generator[@]}" "$@" 2>&1) || {
        echo "$output" >&2
        return 1
    }
}

configure_for_tests() {
    configure "$@" -DPORTHOLE_TESTS=ON -DPORTHOLE_WERROR=ON
}

# Shows progress on a terminal, and elsewhere only what went wrong. usage: build FOLDER [TARGET...]
build() {
    local folder=$1
    shift
    local command=(cmake --build "$folder" --parallel "$JOBS" --target "${@:-all}")
    if [[ -t 1 ]]; then
        "${command[@]}"
    else
        "${command[@]}" | { grep -Ev '^\[[0-9]+/[0-9]+\] |^ninja: no work' || true; }
    fi
}

# Succeeds if there is a .NET SDK, in .cache/dotnet or on the PATH, and has it send and install nothing.
find_dotnet() {
    if [[ -x .cache/dotnet/lib/dotnet/dotnet ]]; then
        export DOTNET_ROOT=$PWD/.cache/dotnet/lib/dotnet
        export PATH=$DOTNET_ROOT:$PATH
    fi
    export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false \
        DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=true DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
    [[ -n $(dotnet --list-sdks 2>/dev/null) ]]
}

require_dotnet() {
    if find_dotnet; then return; fi
    echo "This needs the .NET SDK, version 8 or later. Get it from https://dotnet.microsoft.com/download, or with" >&2
    echo "  micromamba create -y -p .cache/dotnet -c conda-forge dotnet-sdk" >&2
    exit 1
}
