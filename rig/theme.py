"""A crowded tmux theme, of the kind that popular ones are: padded tabs, jobs and faint borders."""

CROWDED = """
set -g status-style 'bg=#30343f,fg=#e8e8e0'
set -g pane-border-style 'fg=#30343f'
set -g status-left-length 100
set -g status-left '#[bg=#60d080,fg=#20242c] #S #[fg=#60d080,bg=#30343f]\ue0b0'
set -g status-right-length 100
set -g status-right '#[fg=#60d080]\ue0b2#[fg=#20242c,bg=#60d080] #(echo fix-refund-rounding) '
set -ga status-right '#[fg=#f0b070]\ue0b2#[fg=#20242c,bg=#f0b070] #(echo CPU 12 RAM 3.4GB/23GB) '
set -ga status-right '#[fg=#6070a0]\ue0b2#[fg=#e8e8e0,bg=#6070a0] %a %m/%d %H:%M '
setw -g window-status-format '#[fg=#e8e8e0,bg=#404552] #I #W#[fg=#30343f,reverse]\ue0b6#[none]'
setw -g window-status-current-format '#[fg=#e8e8e0,bg=#6070a0] #I #W #[fg=#6070a0,bg=#30343f]\ue0b0'
"""
LAST_JOB_OUTPUT = "3.4GB/23GB"
