import { mount } from "svelte";
import "../lib/base.css";
import { ignoreRepeatedClicks } from "../lib/clicks";
import { keepFocus } from "../lib/focus";
import Window from "./Window.svelte";

ignoreRepeatedClicks();
keepFocus();
mount(Window, { target: document.body });
