import { mount } from "svelte";
import "../lib/base.css";
import { ignoreRepeatedClicks } from "../lib/clicks";
import { keepFocus } from "../lib/focus";
import Panel from "./Panel.svelte";

ignoreRepeatedClicks();
keepFocus();
mount(Panel, { target: document.body });
