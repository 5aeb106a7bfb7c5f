; The function keys go to the program in the terminal.
(gtk_accel_path "<Actions>/terminal-window/contents" "")
(gtk_accel_path "<Actions>/terminal-window/fullscreen" "")
