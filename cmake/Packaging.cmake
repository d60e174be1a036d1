# What is installed besides programs and libraries.

file(GLOB manual_pages CONFIGURE_DEPENDS doc/man/*.1)
file(GLOB completions CONFIGURE_DEPENDS completion/*)
file(GLOB manual CONFIGURE_DEPENDS doc/*.md doc/*.png)
install(FILES ${manual_pages} DESTINATION share/man/man1)
install(FILES ${completions} DESTINATION share/bash-completion/completions)
install(FILES LICENSE DESTINATION share/doc/tracecc)
install(FILES ${manual} DESTINATION share/doc/tracecc/doc)
