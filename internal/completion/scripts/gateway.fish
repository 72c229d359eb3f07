function __gateway_complete
    set -l program (commandline -opc)[1]
    set -l found ($program complete-line -- (commandline -cp | string join ' ') 2>/dev/null)
    if set -q found[1]
        printf '%s\n' $found
    else
        set -l parts (string match -r -- '^(--[^=]*=|)(.*)' (commandline -ct) '')
        printf '%s\n' $parts[2](__fish_complete_path $parts[3])
    end
end
complete -c gateway -f -a '(__gateway_complete)'
