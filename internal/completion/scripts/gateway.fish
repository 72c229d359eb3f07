function __gateway_complete
    set -l program (commandline -opc)[1]
    set -l found ($program complete-line -- (commandline -cp | string join ' ') 2>/dev/null)
    if set -q found[1]
        printf '%s\n' $found
    else
        __fish_complete_path (commandline -ct)
    end
end
complete -c gateway -f -a '(__gateway_complete)'
