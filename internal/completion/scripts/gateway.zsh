#compdef gateway
_gateway() {
  local -a found
  found=(${(f)"$(${~words[1]} complete-line -- "${words[1,CURRENT-1]} $PREFIX" 2>/dev/null)"})
  if (( $#found )); then
    found=("${(@)${(@)found%$'\t'}/$'\t'/:}")
    _describe gateway found
  else
    compset -P '--*='
    _files
  fi
}
# From $fpath this file is the function's first call. Otherwise it is being sourced.
if [[ $funcstack[1] == _gateway ]]; then _gateway "$@"; else compdef _gateway gateway; fi
