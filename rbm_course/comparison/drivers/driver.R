# Serves the requests that program.py describes, for an R script or an R Markdown file.
# Everything is local, so that the script's functions cannot see or replace these names.
local({
  step <- 0
  as_written <- list()
  initial <- trail <- numeric()
  in_folder <- function(name) file.path(Sys.getenv("RBM_COURSE_FOLDER"), sprintf("%d", step), name)
  SEVEN <- strsplit(Sys.getenv("RBM_COURSE_FUNCTIONS"), " ")[[1]]
  ours <- new.env(parent = as.environment("package:stats"))
  sys.source(Sys.getenv("RBM_COURSE_COUNTERPART"), ours)

  tell <- function(...) {
    cat(gsub("\n", " ", paste(...)), "\n", sep = "", file = in_folder("about"), append = TRUE)
  }
  read_matrix <- function(name) {
    numbers <- readBin(in_folder(name), "double", file.size(in_folder(name)) / 8)
    if (numbers[1] == 0) numbers[3] else matrix(numbers[-(1:2)], numbers[1], numbers[2])
  }
  write_matrix <- function(value, name) {
    writeBin(as.double(c(dim(as.matrix(value)), value)), in_folder(name))
  }

  is_call_to <- function(code, names) is.call(code) && deparse(code[[1]])[1] %in% names
  # Does not look inside the functions that the code defines.
  calls_to <- function(code, names) {
    if (!is.call(code) || is_call_to(code, "function")) return(list())
    inner <- unlist(lapply(Filter(is.call, as.list(code)), calls_to, names))
    c(if (is_call_to(code, names)) list(code), inner)
  }
  target_of <- function(code) {
    if (!is_call_to(code, c("<-", "=", "<<-"))) return("")
    if (is.character(code[[2]])) code[[2]] else c(all.vars(code[[2]]), "")[1]
  }
  # The assignments that a statement is made of, as in `if (!exists("f")) { f <- ... }`.
  assignments_in <- function(code) {
    if (nzchar(target_of(code))) return(list(code))
    if (is_call_to(code, c("if", "{", "("))) unlist(lapply(as.list(code)[-1], assignments_in))
  }
  globals_in <- function(code) {
    if (is_call_to(code, c("if", "{", "("))) return(unlist(lapply(as.list(code)[-1], globals_in)))
    if (!nzchar(target_of(code)) || !is_call_to(code[[3]], "function")) return(all.names(code))
    fresh <- function(line) is.name(line[[2]]) && !target_of(line) %in% all.names(line[[3]])
    locals <- lapply(Filter(fresh, calls_to(code[[3]][[3]], c("<-", "="))), target_of)
    defaults <- unlist(lapply(code[[3]][[2]], all.names))
    setdiff(c(all.names(code), defaults), c(names(code[[3]][[2]]), locals))
  }

  only_chunks <- function(text) {
    fence <- grepl("^\\s*```", text)
    last_fence <- c("", text[fence])[cumsum(fence) + 1]
    is_run <- grepl("```+\\s*\\{[rR][ ,}]", last_fence) & !grepl("eval\\s*=\\s*F", last_fence)
    chunk <- cumsum(fence)
    is_run <- is_run & !chunk %in% chunk[grepl("^\\s*#\\|\\s*eval\\s*[:=]\\s*[Ff]", text)]
    ifelse(is_run & !fence, text, "")
  }
  statements_in <- function(path) {
    text <- iconv(readLines(path, warn = FALSE, skipNul = TRUE), "UTF-8", "UTF-8", sub = " ")
    text <- gsub("[\u00a0\u200b\ufeff]", " ", text)  # what web pages put in place of spaces
    if (grepl("\\.[rq]md$", path, ignore.case = TRUE)) text <- only_chunks(text)
    code <- parse(text = text, srcfile = srcfilecopy(basename(path), text), keep.source = TRUE)
    unlist(lapply(seq_along(code), function(i) {
      line <- code[[i]]
      if (is_call_to(line, "source") && is.character(line[[2]]) && file.exists(line[[2]])) {
        return(statements_in(line[[2]]))
      }
      list(list(code = line, line = attr(code, "srcref")[[i]][1], file = basename(path)))
    }), recursive = FALSE)
  }

  # Runs only what the seven functions depend on: a script may also train, plot or write files.
  load_script <- function() {
    statements <- statements_in(Sys.getenv("RBM_COURSE_SCRIPT"))
    code <- lapply(statements, `[[`, "code")
    assignments <- lapply(code, assignments_in)
    assignments[lengths(lapply(code, calls_to, SEVEN)) > 0] <- list(NULL)
    sets <- function(lines, names) any(vapply(lines, target_of, "") %in% names)
    wanted <- SEVEN
    repeat {
      is_wanted <- vapply(assignments, sets, TRUE, wanted)
      mentioned <- setdiff(unlist(lapply(code[is_wanted], globals_in)), c(wanted, ""))
      if (!length(mentioned)) break
      wanted <- c(wanted, mentioned)
    }
    for (i in seq_along(code)) {
      statement <- statements[[i]]
      defines <- nzchar(target_of(code[[i]])) && is_call_to(code[[i]][[3]], "function")
      to_run <- calls_to(code[[i]], c("library", "require"))
      if (defines || is_wanted[i]) to_run <- code[i]
      if (!length(to_run)) tell("skipped", statement$line, statement$file)
      for (line in to_run) {
        if (is_call_to(line, "require")) line[[1]] <- quote(library)  # which says why it fails
        tryCatch(eval(line, globalenv()), error = function(error) tell(
          "failed", sprintf("In %s, line %d, %s failed: %s", statement$file, statement$line,
                            deparse(line)[1], conditionMessage(error))))
      }
    }
    tell("version", getRversion())
    for (name in SEVEN) if (is.function(own <- globalenv()[[name]])) {
      as_written[[name]] <<- own
      tell("function", name, paste(names(formals(own)), collapse = " "))
    }
  }

  # Returns a function that takes arguments as the script's does, and lists those in the given places.
  picker <- function(name, places) {
    own <- c(as_written[[name]], ours[[name]])[[1]]
    parameters <- lapply(head(names(formals(own)), max(places)), as.name)
    as.function(c(formals(own), bquote(.(as.call(c(list, parameters)))[.(places)])), globalenv())
  }
  lend <- function(name, places) {
    pick <- picker(name, as.integer(places))
    assign(name, function(...) do.call(ours[[name]], unname(pick(...))), globalenv())
  }
  watch <- function(name, places) {
    own <- get(name, globalenv())
    pick <- picker(name, as.integer(places))
    assign(name, envir = globalenv(), function(...) {
      weights <- pick(...)[[1]]
      if (!length(trail)) initial <<- weights
      trail[length(trail) + 1] <<- sum(abs(weights))
      own(...)
    })
  }

  call <- function(name, words) {
    own <- get(name, globalenv())
    keys <- words[-(1:2)]
    arguments <- setNames(lapply(seq_along(keys), read_matrix), sub("^-$", "", keys))
    if ("quiet" %in% names(formals(own))) arguments$quiet <- TRUE
    initial <<- trail <<- numeric()
    set.seed(as.integer(words[1]))
    start <- Sys.time()
    values <- lapply(seq_len(as.integer(words[2])), function(i) do.call(own, arguments))
    write_matrix(as.numeric(Sys.time()) - as.numeric(start), "seconds")
    value <- if (!is.null(values[[1]])) do.call(cbind, lapply(values, as.matrix))
    if (!is.numeric(value) && !is.logical(value)) stop("it does not return a numeric matrix")
    write_matrix(value, "value")
    write_matrix(initial, "initial")
    write_matrix(trail, "trail")
  }

  serve <- function() {
    words <- scan(in_folder("request"), "", quiet = TRUE)
    list(call = call, lend = lend, watch = watch)[[words[1]]](words[2], words[-(1:2)])
  }
  options(device = function(...) pdf(NULL))
  bell <- file("stdin", "r")
  repeat {
    tryCatch(if (step == 0) load_script() else serve(),
             error = function(error) writeLines(conditionMessage(error), in_folder("error")))
    file.create(in_folder("done"))
    if (!length(readLines(bell, 1))) break
    step <- step + 1
  }
})
