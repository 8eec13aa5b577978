% Serves the requests that program.py describes, for an Octave file or a folder of them.
% Its own names start with compare_, to keep clear of the script's.
1;

function path = compare_file(name)
  global compare_step
  path = sprintf("%s/%d/%s", getenv("RBM_COURSE_FOLDER"), compare_step, name);
end

function compare_write(name, mode, writer)
  file = fopen(compare_file(name), mode);
  writer(file);
  fclose(file);
end

function compare_tell(varargin)
  line = strrep(sprintf(varargin{:}), "\n", " ");
  compare_write("about", "a", @(file) fputs(file, [line "\n"]));
end

function value = compare_read_matrix(name)
  file = fopen(compare_file(name));
  numbers = fread(file, Inf, "double");
  fclose(file);
  value = reshape(numbers(3:end), max(numbers(1:2)', 1));
end

function compare_write_matrix(name, value)
  numbers = [size(value(:, :))'; full(double(value(:)))];
  compare_write(name, "w", @(file) fwrite(file, numbers, "double"));
end

% Returns the lines of a file without comments, each continued statement on its first line.
function lines = compare_code(path)
  text = fileread(path);
  for space = {"\xC2\xA0", "\xEF\xBB\xBF", "\r"}  % what web pages and Windows put in
    text = strrep(text, space{1}, " ");
  end
  text(text > 127) = "?";
  lines = strsplit(text, "\n", "CollapseDelimiters", false);
  marks = @(pattern) cumsum(!cellfun(@isempty, regexp(lines, pattern, "once")));
  lines(marks('^\s*[%#]\{\s*$') > marks('^\s*[%#]\}\s*$')) = {""};
  string = '(?<![\w)\]}.''])''[^'']*''|"(?:\\.|[^"\\])*"';
  lines = strtrim(regexprep(lines, ['^((?:' string '|[^%#"])*+)[%#].*'], "$1"));
  for n = fliplr(find(!cellfun(@isempty, regexp(lines(1:end-1), '^[^"'']*\.\.\.|\.\.\.$', "once"))))
    lines(n:n+1) = {[lines{n}(1:strfind(lines{n}, "...")(end) - 1) " " lines{n+1}], ""};
  end
end

function [name, parameters] = compare_header(line)
  parts = regexp(line, '^function\>\s*(?:[^=(]*=)?\s*(\w+)\s*(\([^)]*\)|)', "tokens", "once");
  [name, parameters] = deal([parts(:)', {"", ""}]{1:2});
  parameters = regexprep(parameters, {'=[^,]*', '[(),]', 'varargin'}, {"", " ", "..."});
end

% Defines the function that these lines start with, and returns how many of them it takes up.
function n = compare_define(lines)
  ending = '^end(function)?\>.*|\<end(function)?\s*;?$';
  for n = [find(!cellfun(@isempty, regexp(lines, ending, "once"))), Inf]
    if n == Inf  % a file's functions may all do without an `end`
      n = numel(lines);
      eval(code = strjoin(lines, "\n"));
    else
      try  % the parser refuses an `endfunction` in place of any other `end`
        eval(code = strjoin([lines(1:n-1), regexprep(lines(n), ending, "endfunction")], "\n"));
        break
      end
    end
  end
  name = compare_header(lines{1});  % a copy under another name outlives compare_replace
  eval(regexprep(code, ['\<' name '\>(?!\s*=)'], ["compare_own_" name], "once"));
end

% Defines the functions of a file and sets its globals. A script may also train, plot or save.
function headers = compare_load_file(path)
  lines = compare_code(path);
  has = @(pattern) !cellfun(@isempty, regexp(lines, pattern, "once"));
  starts = find(has('^function\>'));
  top_level = has('\S') & !has('^1;?$');
  for first = starts
    last = min([starts(starts > first) - 1, numel(lines)]);
    last = first - 1 + compare_define(lines(first:last));
    top_level(first:last) = false;
  end
  declared = regexp(strjoin(regexprep(lines(has('^global\>')), '=.*', "")), '\w+', "match");
  is_needed = has(['^(global|pkg load|addpath)\>|^(' strjoin([declared, "global"], "|") ')\s*=']);
  for n = find(top_level)
    if is_needed(n)
      try
        evalin("base", lines{n});
      catch failure
        compare_tell("failed In %s, line %d, %s failed: %s", path, n, lines{n}, failure.message);
      end
    else
      compare_tell("skipped %d %s", n, path);
    end
  end
  headers = lines(starts);
end

function compare_load()
  global compare_targets compare_parameters randomness_source report_calls_to_sample_bernoulli
  randomness_source = compare_read_matrix("../table");
  report_calls_to_sample_bernoulli = false;
  seven = strsplit(getenv("RBM_COURSE_FUNCTIONS"));
  headers = {};
  for name = seven(cellfun(@(name) isfile([name ".m"]), seven))
    lines = compare_code([name{1} ".m"]);
    first = [lines(!cellfun(@isempty, lines)), {""}]{1};
    [defined, parameters] = compare_header(first);
    if !isempty(defined)  % Octave calls it by the file's name
      headers{end+1} = sprintf("function %s(%s)", name{1}, parameters);
    end
  end
  if !isempty(getenv("RBM_COURSE_SCRIPT"))
    headers = [headers, compare_load_file(getenv("RBM_COURSE_SCRIPT"))];
  end
  if !exist("logistic")
    compare_replace("logistic", @(x) 1 ./ (1 + exp(-x)));
  end
  if !exist("a4_rand")
    compare_replace("a4_rand", @compare_a4_rand);
  end
  compare_tell("version %s", version());
  for header = headers
    [name, parameters] = compare_header(header{1});
    if any(strcmp(name, seven))
      compare_tell("function %s %s", name, parameters);
      compare_parameters.(name) = strsplit(strtrim(parameters));
      compare_targets.(name) = str2func(merge(exist(["compare_own_" name]) > 0, ["compare_own_" name], name));
    end
  end
end

function compare_replace(name, target)
  global compare_targets
  compare_targets.(name) = target;
  eval(sprintf(["function result = %s(varargin)\n global compare_targets\n" ...
                "result = compare_targets.%s(varargin{:});\n end"], name, name));
end

function result = compare_lent(ours, varargin)
  global compare_drawn
  if any(compare_drawn == (number = rand()))  % the script's own function would suffer from this
    error("it seeds the generator again, so the same numbers come back");
  end
  compare_drawn = [compare_drawn(max(end - 9, 1):end), number];
  result = ours(varargin{:});
end

function result = compare_watched(own, place, varargin)
  global compare_initial compare_trail
  if isempty(compare_trail)
    compare_initial = varargin{place};
  end
  compare_trail(end+1) = sum(abs(varargin{place}(:)));
  result = own(varargin{:});
end

function compare_call(name, times, keys)
  global compare_step compare_initial compare_trail compare_drawn compare_parameters
  inputs = arrayfun(@(n) {compare_read_matrix(sprintf("%d", n))}, 1:numel(keys));
  if !all(strcmp(keys, "-"))  % Octave cannot pass by name
    error("it needs a value for %s", compare_parameters.(name){find(!strcmp(keys, "-"), 1)});
  end
  if strcmp([compare_parameters.(name), {""}](min(end, numel(keys) + 1)), "quiet")
    inputs{end+1} = true;
  end
  compare_initial = compare_trail = [];
  if strcmp(name, "rbm")  % which alone may seed the generator, once
    compare_drawn = [];
  end
  rand("state", [compare_step, 1]);  % unlike any earlier seed, or one that the script will set
  values = cell(1, times);
  start = tic();
  for n = 1:times
    values{n} = feval(name, inputs{:});
  end
  compare_write_matrix("seconds", toc(start));
  if !isreal(values{1}) || ischar(values{1})
    error("it does not return a numeric matrix");
  end
  compare_write_matrix("value", [values{:}]);
  compare_write_matrix("initial", compare_initial);
  compare_write_matrix("trail", compare_trail);
end

function compare_serve()
  global compare_targets
  words = regexp(fileread(compare_file("request")), '\S+', "match");
  [action, name] = words{1:2};
  numbers = str2double(words(3:end));
  if strcmp(action, "call")
    compare_call(name, numbers(2), words(5:end));
  elseif strcmp(action, "lend")
    ours = compare_counterpart().(name);
    compare_replace(name, @(varargin) compare_lent(ours, varargin{numbers}));
  else
    own = compare_targets.(name);
    compare_replace(name, @(varargin) compare_watched(own, numbers(1), varargin{:}));
  end
end

function ours = compare_counterpart()
  up = ours.visible_state_to_hidden_probabilities = @(w, v) 1 ./ (1 + exp(-w * v));
  ours.hidden_state_to_visible_probabilities = @(w, h) up(w', h);
  ours.configuration_goodness = @(w, v, h) sum(sum(h .* (w * v))) / columns(v);
  gradient = ours.configuration_goodness_gradient = @(v, h) h * v' / columns(v);
  draw = ours.sample_bernoulli = @(p) +(p > compare_a4_rand(size(p), sum(p(:))));
  unlearn = @(w, v1) gradient(v1, up(w, v1));
  from_hidden = @(w, v0, h0) gradient(v0, h0) - unlearn(w, draw(up(w', h0)));
  from_visible = @(w, v0) from_hidden(w, v0, draw(up(w, v0)));
  ours.cd1 = @(w, data) from_visible(w, draw(data));
end

function numbers = compare_a4_rand(shape, seed)
  persistent table = compare_read_matrix("../table");
  numbers = reshape(table(mod(round(seed), 35038) + (1:prod(shape))), shape);
end

global compare_step
compare_step = 0;
crash_dumps_octave_core(false);
do
  try
    if compare_step == 0
      compare_load();
    else
      compare_serve();
    end
  catch compare_failure
    compare_write("error", "w", @(file) fputs(file, compare_failure.message));
  end
  compare_write("done", "w", @(file) 0);
  compare_step++;
until isempty(fread(stdin, 1))
