# SPDX-License-Identifier: GPL-2.0
# complete.zsh FOLDER LINE...: types each line and a tab into zsh, and prints what the line becomes.

zmodload zsh/zpty
zpty shell TERM=dumb zsh -f -i
zpty -w shell "PS1=; fpath=($1 \$fpath); autoload -U compinit; compinit -u -D; unsetopt autolist"
zpty -w shell 'show() { print -r "<""line>$BUFFER</""line>"; BUFFER=; }; zle -N show; bindkey ^T show'
for line in ${@:2}; do
	zpty -wn shell $line$'\t\C-T'
	zpty -r shell output '*</line>*'
	print -r ${${${output##*<line>}%%</line>*}% }
done
zpty -d shell
