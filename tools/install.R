# Installs tlnp with what it needs, and runs the README's example.
source("tools/dependencies.R")
install_tlnp(c(modeldata = "0.0"))

readme <- readLines("README.md")
first <- which(readme == "```r")[1]
last <- first + which(readme[-seq_len(first)] == "```")[1]
grDevices::pdf(NULL)
source(exprs = parse(text = readme[(first + 1):(last - 1)]), echo = TRUE)
